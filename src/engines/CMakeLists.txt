ibweave_layer(engines USES deadlock topology)
