# The script that Profile.cmake runs. It leaves each file of counts where GCC looks for it, beside the object.

cmake_minimum_required(VERSION 3.20)
set(training ${BUILD}/training)
file(GLOB_RECURSE stale ${BUILD}/CMakeFiles/*.gcda ${training}/*.gcda)
file(REMOVE ${stale} ${training}/output)

cmake_host_system_information(RESULT jobs QUERY NUMBER_OF_LOGICAL_CORES)
if(DEFINED ENV{CMAKE_BUILD_PARALLEL_LEVEL})
  set(jobs $ENV{CMAKE_BUILD_PARALLEL_LEVEL})
endif()
execute_process(
  COMMAND ${CMAKE_COMMAND} -S ${SOURCE} -B ${training} -G ${GENERATOR} -DCMAKE_MAKE_PROGRAM=${MAKE_PROGRAM}
          -DCMAKE_C_COMPILER=${COMPILER} -DCMAKE_C_FLAGS=${FLAGS} -DCMAKE_BUILD_TYPE=Release -DWAVEC_IS_TRAINING=ON
          -DWAVEC_LTO=OFF -DWAVEC_SIMULATOR=OFF
  RESULT_VARIABLE failed OUTPUT_QUIET)
if(NOT failed)
  execute_process(COMMAND ${CMAKE_COMMAND} --build ${training} --target wavec training-kernels --parallel ${jobs}
                  RESULT_VARIABLE failed OUTPUT_QUIET)
endif()
if(failed)
  message(WARNING "The copy for training did not build, so wavec is built without it, and will be a little slower")
  return()
endif()

# A kernel for another chip is refused, which trains that path too.
function(train chip)
  foreach(kernel IN LISTS ARGN)
    execute_process(COMMAND ${training}/bin/wavec -mcpu=${chip} -fp-contract=fast ${kernel} -o ${training}/output
                    TIMEOUT 60 OUTPUT_QUIET ERROR_QUIET)
  endforeach()
endfunction()

file(GLOB_RECURSE tests ${SOURCE}/tests/run/*.ll ${SOURCE}/examples/*.ll)
foreach(chip IN ITEMS gfx1100 gfx942 gfx1201)
  train(${chip} ${tests})
  file(REMOVE_RECURSE ${training}/kernels)
  file(MAKE_DIRECTORY ${training}/kernels)
  execute_process(COMMAND ${training}/bin/training-kernels ${chip} WORKING_DIRECTORY ${training}/kernels)
  file(GLOB typical ${training}/kernels/*.ll)
  # The tests reach the rare paths; the repeats make the typical kernels outweigh them.
  foreach(round RANGE 4)
    train(${chip} ${typical})
  endforeach()
endforeach()

file(GLOB_RECURSE counts RELATIVE ${training} ${training}/CMakeFiles/*.gcda)
foreach(name IN LISTS counts)
  get_filename_component(folder ${BUILD}/${name} DIRECTORY)
  file(COPY ${training}/${name} DESTINATION ${folder})
endforeach()
