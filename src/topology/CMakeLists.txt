ibweave_layer(topology USES fabric)
