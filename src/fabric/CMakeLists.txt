ibweave_layer(fabric USES graph)
