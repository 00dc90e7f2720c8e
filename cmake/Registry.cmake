# Writes generated/HEADER with one line `ENTRY(name)` for each of the remaining arguments.
function(jitscope_registry header)
  list(TRANSFORM ARGN REPLACE ".+" "ENTRY(\\0)\n" OUTPUT_VARIABLE entries)
  list(JOIN entries "" text)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${header} CONTENT "${text}")
endfunction()
