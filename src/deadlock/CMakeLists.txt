ibweave_layer(deadlock USES tables)
