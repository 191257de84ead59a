ibweave_layer(analysis USES pipeline topology)
