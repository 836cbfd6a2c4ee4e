// Meshes, polygons, shared objects, and combinations of things that are not closed.
#version 3.7;
global_settings { assumed_gamma 1 }
camera { location <3, 2, -16> look_at <3, 2, 0> angle 23 right 1.5 * x }
light_source { <-10, 20, -30> rgb 1.4 }
background { rgb 0.1 }
#default { pigment { rgb 0.8 } }
#macro At(X, Y) rotate <-25, 25, 0> translate <X + 0.75, Y + 0.7, 0> #end
#macro Plain(C) texture { pigment { C } } #end
#macro Sheet()
  vertex_vectors { 4, <-0.5, -0.5>, <0.5, -0.5>, <0.5, 0.5>, <-0.5, 0.5> }
  normal_vectors { 2, <-1, 0, -1>, <1, 0, -1> }
#end
mesh2 {
  Sheet() texture_list { 3, Plain(rgb x), Plain(rgb y), Plain(rgb z) }
  face_indices { 2, <0, 1, 2>, 0, 1, 2, <0, 2, 3> } normal_indices { 1, <0, 1, 1> } At(0, 2.6)
}
mesh2 {
  Sheet() texture_list { 2, Plain(rgbt <1, 1, 0, 0.8>), texture { pigment { checker scale 0.3 translate 0.1 } } }
  face_indices { 2, <0, 1, 2>, 0, 1, 1, <0, 2, 3>, 0 } normal_indices { 2, <0, 1, 1>, <0, 1, 0> } At(1.5, 2.6)
}
mesh {
  triangle { <-0.5, -0.5>, <0.5, -0.5>, <0, 0.6> uv_vectors <0, 0>, <3, 0>, <0, 3> }
  texture { uv_mapping pigment { checker translate 0.1 } } At(3, 2.6)
}
polygon { 9, <-0.5, -0.5>, <0.5, -0.5>, <0.5, 0.5>, <-0.5, 0.5>, <-0.5, -0.5>, <-0.3, -0.3>, <0.3, -0.3>, <0, 0.3>, <-0.3, -0.3> At(4.5, 2.6) }

#declare Ring = union { #for (I, 0, 19) sphere { 0.45 * x, 0.1 #if (I < 3) pigment { rgb x } #end rotate 18 * I * z } #end }
object { Ring pigment { gradient x color_map { [0 rgb y] [1 rgb z] } translate -0.6 scale 1.2 } At(0, 1.3) }
object { Ring scale <1, -0.7, 1> pigment { rgbt <1, 1, 0, 0.5> } At(1.5, 1.3) }
difference { cylinder { -0.5 * y, 0.5 * y, 0.45 open } sphere { -0.4 * z, 0.35 pigment { rgb x } } At(3, 1.3) }
intersection { disc { 0, z, 0.6, 0.1 } quadric { <1, 9, 30>, 0, 0, -0.25 } At(4.5, 1.3) }

merge { sphere { -0.2 * x, 0.4 } cone { 0, 0.2, 0.6 * x, 0.4 } pigment { rgbt <0, 1, 1, 0.6> } At(0, 0) }
difference { union { sphere { -0.2 * x, 0.4 } sphere { 0.2 * x, 0.4 } } plane { -y, -0.2 } pigment { rgbt <1, 0, 1, 0.6> } At(1.5, 0) }
intersection { box { -0.4, 0.4 } union { sphere { 0.4, 0.4 } torus { 0.45, 0.15 } inverse pigment { rgb y } } At(3, 0) }
sphere_sweep { b_spline 5, <-1, -1, 0>, 0.05, <-0.5, 0.6, 0>, 0.1, <0, -0.9, 0>, 0.2, <0.5, 0.6, 0>, 0.1, <1, 0, 0>, 0.05 At(4.5, 0) }
