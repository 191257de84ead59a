ibweave_layer(lint USES cabling topology)
