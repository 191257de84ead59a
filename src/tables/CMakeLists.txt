ibweave_layer(tables USES fabric)
