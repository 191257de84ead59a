ibweave_layer(pipeline USES engines formats update verify)
