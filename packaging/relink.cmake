# Run while installing: points the manual's links at the installed examples.
get_filename_component(manual "@CMAKE_INSTALL_DOCDIR@" ABSOLUTE BASE_DIR "${CMAKE_INSTALL_PREFIX}")
file(GLOB pages RELATIVE "@PROJECT_SOURCE_DIR@/docs" "@PROJECT_SOURCE_DIR@/docs/*.md")
foreach(page IN LISTS pages)
  file(READ "@PROJECT_SOURCE_DIR@/docs/${page}" text)
  string(REPLACE "](../" "](@examples_from_docs@/" text "${text}")
  file(WRITE "$ENV{DESTDIR}${manual}/${page}" "${text}")
endforeach()
