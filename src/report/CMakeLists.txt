find_package(nlohmann_json REQUIRED)
ibweave_layer(report USES analysis lint LIBRARIES nlohmann_json::nlohmann_json ZLIB::ZLIB)

function(append_files text)
  foreach(file IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    file(READ "${file}" part)
    string(APPEND ${text} "${part}\n")
  endforeach()
  set(${text} "${${text}}" PARENT_SCOPE)
endfunction()

# The page zooms with d3-zoom. The library alone writes no page, so a project that fetches it need not have d3.
if(IBWEAVE_PROGRAMS OR IBWEAVE_PYTHON)
  find_path(D3_MODULES_DIR d3-zoom/dist/d3-zoom.min.js PATHS /usr/share/nodejs REQUIRED)
  find_file(D3_LICENSE NAMES LICENSE copyright PATHS "${D3_MODULES_DIR}/d3-zoom" /usr/share/doc/node-d3-zoom
                       NO_DEFAULT_PATH REQUIRED)
  append_files(D3_NOTICE "${D3_LICENSE}")
  foreach(name color dispatch ease interpolate selection timer transition drag zoom)
    append_files(D3 "${D3_MODULES_DIR}/d3-${name}/dist/d3-${name}.min.js")
  endforeach()
endif()

# The page is built in as one string. In page.html, /*NAME*/ stands for the variable NAME.
append_files(page page/page.html)
append_files(STYLE page/page.css)
foreach(name data layout groups colours labels drawing viewport pointer search choice inspector trace path lookup panels
             address main)
  append_files(SCRIPTS page/${name}.js)
endforeach()
foreach(part STYLE D3_NOTICE D3 SCRIPTS)
  string(REPLACE "/*${part}*/" "${${part}}" page "${page}")
endforeach()
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
target_include_directories(ibweave_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
