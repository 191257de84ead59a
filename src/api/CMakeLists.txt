find_package(nlohmann_json REQUIRED)
ibweave_layer(api USES analysis diagnose generate linktest lint report)
target_link_libraries(ibweave_api PUBLIC nlohmann_json::nlohmann_json)

# Nothing here is hot, and the JSON library's templates take long to optimise.
target_compile_options(ibweave_api PRIVATE $<$<CONFIG:Release>:-O1> ${IBWEAVE_LIGHTER_CHECKS})
