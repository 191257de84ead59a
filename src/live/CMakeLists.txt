ibweave_layer(live USES pipeline)
