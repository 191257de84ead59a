ibweave_layer(deadlock USES fabric)
