ibweave_layer(linktest USES formats)

# run.sh is put together from script/, and built in as a string. "#include FILE" stands for a part's text, and
# "#quote NAME.EXT" sets the shell variable NAME_EXT to it.
file(GLOB parts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/script" script/*.sh script/*.awk)
file(READ script/run.sh script)
foreach(part IN LISTS parts)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "script/${part}")
  file(READ "script/${part}" text)
  string(REGEX REPLACE "^# shellcheck shell[^\n]*\n" "" text "${text}")
  string(REPLACE "#include ${part}\n" "${text}" script "${script}")
  string(MAKE_C_IDENTIFIER "${part}" name)
  string(REPLACE "#quote ${part}\n" "${name}() {\n  cat <<'END_OF_PART'\n${text}END_OF_PART\n}\n${name}=$(${name})\n\n"
                 script "${script}")
endforeach()
file(CONFIGURE OUTPUT run_script.inc CONTENT "R\"script(@script@)script\"\n" @ONLY)
target_include_directories(ibweave_linktest PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
