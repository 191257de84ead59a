ibweave_layer(lint USES topology)
