# Every folder is a layer, and says in its own CMakeLists.txt which others it may use.
file(GLOB layer_files CONFIGURE_DEPENDS "*/CMakeLists.txt")
foreach(layer_file IN LISTS layer_files)
  cmake_path(GET layer_file PARENT_PATH layer_dir)
  add_subdirectory("${layer_dir}")
endforeach()
