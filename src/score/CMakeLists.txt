ibweave_layer(score USES tables topology)
