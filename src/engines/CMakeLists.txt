ibweave_layer(engines USES deadlock score)
