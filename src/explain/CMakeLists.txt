ibweave_layer(explain USES score verify)
