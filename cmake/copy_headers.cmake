# cmake -DSOURCE=DIR -DDESTINATION=DIR -P copy_headers.cmake
#
# Copies the headers of package_headers.txt to their released paths, and spells their includes
# likewise. So the package keeps its paths however the tree is arranged.
cmake_minimum_required(VERSION 3.25)

file(STRINGS ${SOURCE}/cmake/package_headers.txt lines REGEX "^[^#]")
foreach(line IN LISTS lines)
  string(REGEX MATCH "^[^ ]+" released ${line})
  string(REGEX MATCH "[^ ]+$" source ${line})
  list(APPEND sources ${source})
  set(released_${source} ${released})
endforeach()

foreach(source IN LISTS sources)
  file(READ ${SOURCE}/${source} text)
  string(REGEX MATCHALL "#include \"[^\"]+/[^\"]+\"" includes "${text}")
  list(TRANSFORM includes REPLACE ".*\"(.+)\"" "\\1")
  foreach(included IN LISTS includes)
    if(NOT DEFINED released_${included})
      message(FATAL_ERROR "${source} is in the package, so it cannot include ${included}")
    endif()
    string(REPLACE "\"${included}\"" "\"${released_${included}}\"" text "${text}")
  endforeach()
  file(CONFIGURE OUTPUT ${DESTINATION}/${released_${source}} CONTENT "@text@" @ONLY)
endforeach()
