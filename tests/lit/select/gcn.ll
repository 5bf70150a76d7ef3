; RUN: wavec -mcpu=gfx906 -verify-each -filetype=asm %s -o - | FileCheck %s --check-prefixes=CHECK,GFX9
; RUN: wavec -mcpu=gfx803 -verify-each -filetype=asm %s -o - | FileCheck %s --check-prefixes=CHECK,OLD,GFX8
; RUN: wavec -mcpu=gfx700 -verify-each -filetype=asm %s -o - | FileCheck %s --check-prefixes=CHECK,OLD,GFX7

; Constant memory, but at a divergent address.
; CHECK-LABEL: divergent_constant:
; GFX9: global_load_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{.*}}] offset:16
; GFX8: flat_load_dword v{{[0-9]+}}, v[{{.*}}]{{$}}
; GFX7: buffer_load_dword v{{[0-9]+}}, v[{{.*}}], s[{{.*}}], 0 addr64 offset:16
define amdgpu_kernel void @divergent_constant(ptr addrspace(4) %table, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %entry = getelementptr [2 x i32], ptr addrspace(4) %table, i32 %id, i32 4
  %value = load i32, ptr addrspace(4) %entry
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: lds:
; OLD: s_mov_b32 m0, -1
; CHECK-NOT: m0
; CHECK: ds_read_b32
; CHECK-NOT: m0
; CHECK: ds_write_b32
; OLD: v_add_{{[iu]}}32{{.*}} vcc,
define i32 @lds(ptr addrspace(3) %from, ptr addrspace(3) %to, i32 %x) {
  %value = load i32, ptr addrspace(3) %from
  store i32 %value, ptr addrspace(3) %to
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %sum = add i32 %value, %x
  ret i32 %sum
}

; The stack pointer counts the bytes of the whole wave.
; CHECK-LABEL: stack:
; CHECK-DAG: s_lshr_b32 s{{[0-9]+}}, s32, 6
; CHECK-DAG: buffer_store_dword v0, off, s[0:3], s32{{$}}
; CHECK-DAG: buffer_store_dword v1, off, s[0:3], s32 offset:4
; CHECK: buffer_load_dword v{{[0-9]+}}, v{{[0-9]+}}, s[0:3], 0 offen
define i32 @stack(i64 %pair, i32 %index) {
  %slot = alloca i64, addrspace(5)
  store volatile i64 %pair, ptr addrspace(5) %slot
  %part = getelementptr i32, ptr addrspace(5) %slot, i32 %index
  %value = load volatile i32, ptr addrspace(5) %part
  ret i32 %value
}

; CHECK-LABEL: uniform_index:
; CHECK: s_min_u32 {{.*}}15
; GFX9: s_set_gpr_idx_on s{{[0-9]+}}, {{1$|gpr_idx\(SRC0\)}}
; GFX9-NEXT: v_mov_b32
; GFX9-NEXT: s_set_gpr_idx_off
; OLD: v_movrels_b32
define float @uniform_index(<16 x float> %vector, i32 inreg %index) {
  %lane = extractelement <16 x float> %vector, i32 %index
  ret float %lane
}

; CHECK-LABEL: uniform_insertion:
; GFX9: s_set_gpr_idx_on s{{[0-9]+}}, {{8$|gpr_idx\(DST\)}}
; OLD: v_movreld_b32
define <16 x float> @uniform_insertion(<16 x float> %vector, float %lane, i32 inreg %index) {
  %changed = insertelement <16 x float> %vector, float %lane, i32 %index
  ret <16 x float> %changed
}

; CHECK-LABEL: halves:
; GFX9: v_pk_add_f16
; GFX8-COUNT-2: v_add_f16
; GFX7-COUNT-2: v_add_f32
define <2 x half> @halves(<2 x half> %a, <2 x half> %b) {
  %sum = fadd <2 x half> %a, %b
  ret <2 x half> %sum
}

; CHECK-LABEL: aperture:
; GFX9: src_shared_base
; OLD: s_load_dword s{{[0-9]+}}, s[8:9], 0x{{c4|31}}
define ptr @aperture(ptr addrspace(3) %local) {
  %flat = addrspacecast ptr addrspace(3) %local to ptr
  ret ptr %flat
}

; CHECK-LABEL: sine:
; OLD: v_fract_f32
; GFX9-NOT: v_fract_f32
; CHECK: v_sin_f32
define float @sine(float %x) {
  %sine = call float @llvm.sin.f32(float %x)
  ret float %sine
}
