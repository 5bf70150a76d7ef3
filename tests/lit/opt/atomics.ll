; RUN: wavec -mcpu=gfx1100 -filetype=asm %s -o - | FileCheck %s

; CHECK-LABEL: counter:
; CHECK: v_mbcnt_lo_u32_b32
; CHECK: s_and_saveexec_b32
; CHECK: s_bcnt1_i32_b32
; CHECK: global_atomic_add_u32
define amdgpu_kernel void @counter(ptr addrspace(1) %cell) {
  %old = atomicrmw add ptr addrspace(1) %cell, i32 1 monotonic
  ret void
}

; CHECK-LABEL: cell_for_each_lane:
; CHECK-NOT: v_mbcnt
; CHECK: s_endpgm
define amdgpu_kernel void @cell_for_each_lane(ptr addrspace(1) %cells) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %cell = getelementptr i32, ptr addrspace(1) %cells, i32 %id
  %old = atomicrmw add ptr addrspace(1) %cell, i32 1 monotonic
  ret void
}

; CHECK-LABEL: volatile_counter:
; CHECK-NOT: v_mbcnt
; CHECK: s_endpgm
define amdgpu_kernel void @volatile_counter(ptr addrspace(1) %cell) {
  %old = atomicrmw volatile add ptr addrspace(1) %cell, i32 1 monotonic
  ret void
}
