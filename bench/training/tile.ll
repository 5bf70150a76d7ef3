; Trains the optimized build (cmake/Train.cmake) on the style of a tile compiler: numbered values, source positions,
; buffer accesses, shuffles, and a reduction through LDS.
target triple = "amdgcn-amd-amdhsa"

@shared = external addrspace(3) global [0 x i8], align 16

define amdgpu_kernel void @normalize(ptr addrspace(1) inreg readonly captures(none) %0, ptr addrspace(1) inreg writeonly captures(none) %1, i32 inreg %2, float inreg %3) local_unnamed_addr #0 !dbg !3 {
  %5 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !4
  %6 = and i32 %5, 255, !dbg !4
  %7 = shl nuw nsw i32 %6, 3, !dbg !4
  %8 = lshr i32 %6, 5, !dbg !4
  %9 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !5
  %10 = mul i32 %9, %2, !dbg !5
  %11 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 1073741824, i32 159744), !dbg !5
  %12 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 1073741824, i32 159744), !dbg !5
  br label %13, !dbg !6

13:                                               ; preds = %4, %13
  %14 = phi i32 [ 0, %4 ], [ %52, %13 ]
  %15 = phi float [ 0.000000e+00, %4 ], [ %44, %13 ]
  %16 = or disjoint i32 %14, %7, !dbg !6
  %17 = icmp slt i32 %16, %2, !dbg !6
  %18 = add i32 %16, %10, !dbg !7
  %19 = shl i32 %18, 1, !dbg !7
  %20 = select i1 %17, i32 %19, i32 -2147483648, !dbg !7
  %21 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %11, i32 %20, i32 0, i32 0), !dbg !7
  %22 = bitcast <4 x i32> %21 to <8 x half>, !dbg !7
  %23 = shufflevector <8 x half> %22, <8 x half> poison, <2 x i32> <i32 0, i32 1>, !dbg !7
  %24 = shufflevector <8 x half> %22, <8 x half> poison, <4 x i32> <i32 4, i32 5, i32 poison, i32 poison>, !dbg !7
  %25 = fpext <2 x half> %23 to <2 x float>, !dbg !8
  %26 = extractelement <2 x float> %25, i64 0, !dbg !8
  %27 = extractelement <2 x float> %25, i64 1, !dbg !8
  %28 = extractelement <4 x half> %24, i64 0, !dbg !8
  %29 = extractelement <8 x half> %22, i64 7, !dbg !8
  %30 = fpext half %28 to float, !dbg !8
  %31 = fpext half %29 to float, !dbg !8
  %32 = fsub float %26, %3, !dbg !9
  %33 = fsub float %27, %3, !dbg !9
  %34 = fmul float %32, 0x3FF7154760000000, !dbg !9
  %35 = fmul float %33, 0x3FF7154760000000, !dbg !9
  %36 = tail call float @llvm.exp2.f32(float %34), !dbg !9
  %37 = tail call float @llvm.exp2.f32(float %35), !dbg !9
  %38 = fadd float %36, 1.000000e+00, !dbg !9
  %39 = fdiv float %30, %38, !dbg !9
  %40 = fmul float %31, %37, !dbg !9
  %41 = tail call float @llvm.maxnum.f32(float %39, float %40), !dbg !10
  %42 = fcmp ogt float %41, 0.000000e+00, !dbg !10
  %43 = select i1 %42, float %41, float %36, !dbg !10
  %44 = fadd float %15, %43, !dbg !10
  %45 = fptrunc float %39 to half, !dbg !11
  %46 = fptrunc float %40 to half, !dbg !11
  %47 = insertelement <2 x half> poison, half %45, i64 0, !dbg !11
  %48 = insertelement <2 x half> %47, half %46, i64 1, !dbg !11
  %49 = xor i32 %16, 64, !dbg !11
  %50 = getelementptr inbounds nuw half, ptr addrspace(3) @shared, i32 %49, !dbg !11
  store <2 x half> %48, ptr addrspace(3) %50, align 4, !dbg !11
  %51 = bitcast <2 x half> %48 to i32, !dbg !11
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %51, ptr addrspace(8) %12, i32 %20, i32 0, i32 0), !dbg !11
  %52 = add nuw nsw i32 %14, 2048, !dbg !6
  %53 = icmp ult i32 %52, 8192, !dbg !6
  br i1 %53, label %13, label %54, !dbg !6

54:                                               ; preds = %13
  %55 = bitcast float %44 to i32, !dbg !12
  %56 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %55, i32 273, i32 15, i32 15, i1 true), !dbg !12
  %57 = bitcast i32 %56 to float, !dbg !12
  %58 = fadd float %44, %57, !dbg !12
  %59 = and i32 %5, 31, !dbg !12
  %60 = icmp eq i32 %59, 0, !dbg !12
  br i1 %60, label %61, label %63, !dbg !12

61:                                               ; preds = %54
  %62 = getelementptr float, ptr addrspace(3) @shared, i32 %8, !dbg !12
  store float %58, ptr addrspace(3) %62, align 4, !dbg !12
  br label %63, !dbg !12

63:                                               ; preds = %61, %54
  fence syncscope("workgroup") release, !dbg !12
  tail call void @llvm.amdgcn.s.barrier(), !dbg !12
  fence syncscope("workgroup") acquire, !dbg !12
  %64 = load <4 x float>, ptr addrspace(3) @shared, align 16, !dbg !12
  %65 = sext i32 %10 to i64, !dbg !13
  %66 = getelementptr float, ptr addrspace(1) %1, i64 %65, !dbg !13
  store <4 x float> %64, ptr addrspace(1) %66, align 16, !dbg !13
  ret void, !dbg !13
}

declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1
declare float @llvm.exp2.f32(float) #1

attributes #0 = { nofree norecurse nounwind "amdgpu-flat-work-group-size"="1,256" "denormal-fp-math-f32"="ieee" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "tile.py", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "normalize", scope: !1, file: !1, line: 1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 2, column: 9, scope: !3)
!5 = !DILocation(line: 3, column: 16, scope: !3)
!6 = !DILocation(line: 4, column: 23, scope: !3)
!7 = !DILocation(line: 5, column: 7, scope: !3)
!8 = !DILocation(line: 6, column: 14, scope: !3)
!9 = !DILocation(line: 7, column: 21, scope: !3)
!10 = !DILocation(line: 8, column: 5, scope: !3)
!11 = !DILocation(line: 9, column: 12, scope: !3)
!12 = !DILocation(line: 10, column: 19, scope: !3)
!13 = !DILocation(line: 11, column: 26, scope: !3)
