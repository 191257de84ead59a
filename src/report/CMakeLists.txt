ibweave_layer(report USES formats)
