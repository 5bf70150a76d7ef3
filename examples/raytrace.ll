; Traces a scene with RDNA's BVH instruction: one ray from the eye for each pixel, and one from what it hits towards the
; light. raytrace.py builds the hierarchy, launches this and writes the picture.
target triple = "amdgcn-amd-amdhsa"

%Hit = type { i32, float } ; the triangle's number, or -1, and its distance

define amdgpu_kernel void @raytrace(ptr addrspace(1) %picture, ptr addrspace(1) %nodes, ptr addrspace(1) %faces,
                                    ptr addrspace(1) %directions, <3 x float> %eye, <3 x float> %light, i32 %root)
    "amdgpu-flat-work-group-size"="64,64" {
entry:
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = mul i32 %group, 64
  %pixel = add i32 %first, %lane
  %direction.address = getelementptr [3 x float], ptr addrspace(1) %directions, i32 %pixel
  %direction = load <3 x float>, ptr addrspace(1) %direction.address, align 4
  %seen = call %Hit @trace(ptr addrspace(1) %nodes, i32 %root, <3 x float> %eye, <3 x float> %direction)
  %triangle = extractvalue %Hit %seen, 0
  %is_sky = icmp slt i32 %triangle, 0
  br i1 %is_sky, label %done, label %shade

shade:
  ; The second ray starts a little short of the surface, so that it does not hit that again.
  %distance = extractvalue %Hit %seen, 1
  %short = fmul float %distance, 0x3FEFFC0000000000
  %short.one = insertelement <3 x float> poison, float %short, i32 0
  %short.all = shufflevector <3 x float> %short.one, <3 x float> poison, <3 x i32> zeroinitializer
  %point = call <3 x float> @llvm.fma.v3f32(<3 x float> %direction, <3 x float> %short.all, <3 x float> %eye)
  %blocker = call %Hit @trace(ptr addrspace(1) %nodes, i32 %root, <3 x float> %point, <3 x float> %light)
  %blocker.triangle = extractvalue %Hit %blocker, 0
  %is_lit = icmp slt i32 %blocker.triangle, 0
  ; Each face has a colour for the shadow, and one for the light.
  %lit = zext i1 %is_lit to i32
  %colour.address = getelementptr [2 x i32], ptr addrspace(1) %faces, i32 %triangle, i32 %lit
  %face.colour = load i32, ptr addrspace(1) %colour.address
  br label %done

done:
  %colour = phi i32 [ u0xFFF0C8A0, %entry ], [ %face.colour, %shade ]
  %pixel.address = getelementptr i32, ptr addrspace(1) %picture, i32 %pixel
  store i32 %colour, ptr addrspace(1) %pixel.address
  ret void
}

; The hardware tests one node at a time, so the kernel keeps the stack of those that are left.
define internal %Hit @trace(ptr addrspace(1) %nodes, i32 %root, <3 x float> %origin, <3 x float> %direction) alwaysinline {
entry:
  %stack = alloca [32 x i32], addrspace(5)
  ; The descriptor: the address in units of 256 bytes, sorted children, no limit of size, and the type of a BVH.
  %address = ptrtoint ptr addrspace(1) %nodes to i64
  %base = lshr i64 %address, 8
  %base.sorted = or i64 %base, u0x8000000000000000
  %halves = insertelement <2 x i64> <i64 poison, i64 u0x800003FFFFFFFFFF>, i64 %base.sorted, i32 0
  %descriptor = bitcast <2 x i64> %halves to <4 x i32>
  %inverse = fdiv <3 x float> splat (float 1.0), %direction
  store i32 %root, ptr addrspace(5) %stack
  br label %pop

pop:
  %depth = phi i32 [ 1, %entry ], [ %next.depth, %next ]
  %nearest = phi i32 [ -1, %entry ], [ %next.nearest, %next ]
  %extent = phi float [ 0x7FF0000000000000, %entry ], [ %next.extent, %next ]
  %top = sub i32 %depth, 1
  %top.address = getelementptr i32, ptr addrspace(5) %stack, i32 %top
  %node = load i32, ptr addrspace(5) %top.address
  %result = call <4 x i32> @llvm.amdgcn.image.bvh.intersect.ray(i32 %node, float %extent, <3 x float> %origin,
                                                                <3 x float> %direction, <3 x float> %inverse, <4 x i32> %descriptor)
  %type = and i32 %node, 7
  %is_triangle = icmp eq i32 %type, 0
  br i1 %is_triangle, label %triangle, label %push

triangle:                                        ; the distance as a fraction, infinite for a miss, and the number
  %fraction = bitcast <4 x i32> %result to <4 x float>
  %numerator = extractelement <4 x float> %fraction, i32 0
  %denominator = extractelement <4 x float> %fraction, i32 1
  %number = extractelement <4 x i32> %result, i32 2
  %distance = fdiv float %numerator, %denominator
  %is_nearer = fcmp olt float %distance, %extent
  %new.nearest = select i1 %is_nearer, i32 %number, i32 %nearest
  %new.extent = select i1 %is_nearer, float %distance, float %extent
  br label %next

push:                                            ; four children, the nearest first, and -1 for a miss
  %index = phi i32 [ 3, %pop ], [ %earlier, %push ]
  %free = phi i32 [ %top, %pop ], [ %pushed, %push ]
  %child = extractelement <4 x i32> %result, i32 %index
  %free.address = getelementptr i32, ptr addrspace(5) %stack, i32 %free
  store i32 %child, ptr addrspace(5) %free.address
  %is_hit = icmp ne i32 %child, -1
  %taken = zext i1 %is_hit to i32
  %pushed = add i32 %free, %taken
  %earlier = sub i32 %index, 1
  %has_earlier = icmp sge i32 %earlier, 0
  br i1 %has_earlier, label %push, label %next

next:
  %next.depth = phi i32 [ %top, %triangle ], [ %pushed, %push ]
  %next.nearest = phi i32 [ %new.nearest, %triangle ], [ %nearest, %push ]
  %next.extent = phi float [ %new.extent, %triangle ], [ %extent, %push ]
  %is_empty = icmp eq i32 %next.depth, 0
  br i1 %is_empty, label %done, label %pop

done:
  %partly = insertvalue %Hit poison, i32 %next.nearest, 0
  %hit = insertvalue %Hit %partly, float %next.extent, 1
  ret %Hit %hit
}
