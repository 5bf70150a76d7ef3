; On GCN the waves of a SIMD share its SGPRs. The figure is llc's too.
; RUN: wavec -mcpu=gfx900 %s -filetype=null --stats 2>&1 | FileCheck %s
; CHECK: {{ }}8 sgprs wide

define amdgpu_kernel void @wide() {
  call void asm sideeffect "", "~{s91}"()
  ret void
}
