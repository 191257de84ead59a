ibweave_layer(verify USES tables)
