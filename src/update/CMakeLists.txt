ibweave_layer(update USES deadlock)
