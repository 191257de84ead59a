ibweave_layer(fabric USES support)
