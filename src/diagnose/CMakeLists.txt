ibweave_layer(diagnose USES analysis lint)
