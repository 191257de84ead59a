ibweave_layer(linktest USES formats score)

# run.sh is built in as a string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS run.sh)
file(READ run.sh script)
file(CONFIGURE OUTPUT run_script.inc CONTENT "R\"script(@script@)script\"\n" @ONLY)
target_include_directories(ibweave_linktest PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
