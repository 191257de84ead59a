ibweave_layer(verify USES tables)

# The layers below also hold walkers and searches that the engines use. One mistake in those must not both make bad
# tables and approve them.
file(GLOB verifier_files *.h *.cpp)
foreach(file IN LISTS verifier_files)
  file(STRINGS ${file} shared REGEX "\"graph/|next_hops[.]h|destination_tree[.]h|link_loads[.]h|islands[(][)]|hops_from")
  if(shared)
    message(FATAL_ERROR "${file} shares logic with the engines: ${shared}")
  endif()
endforeach()
