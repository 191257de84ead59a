ibweave_layer(generate USES fabric)
