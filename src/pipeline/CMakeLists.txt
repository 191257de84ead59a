ibweave_layer(pipeline USES engines formats verify)
