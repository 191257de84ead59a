ibweave_layer(graph USES support)
