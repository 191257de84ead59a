find_package(nlohmann_json REQUIRED)
ibweave_layer(report USES analysis lint LIBRARIES nlohmann_json::nlohmann_json ZLIB::ZLIB)

# The page is built in as one string. In page.html, /*NAME*/ stands for the file NAME.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.html)
file(READ page/page.html page)
foreach(name page.css data.js layout.js drawing.js path.js panels.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
  file(READ page/${name} part)
  string(REPLACE "/*${name}*/" "${part}" page "${page}")
endforeach()
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
target_include_directories(ibweave_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
