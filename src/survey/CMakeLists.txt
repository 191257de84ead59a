ibweave_layer(survey USES pipeline score)
