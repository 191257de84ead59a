ibweave_layer(flags USES api)
target_compile_options(ibweave_flags PRIVATE $<$<CONFIG:Release>:-O1> ${IBWEAVE_LIGHTER_CHECKS})
