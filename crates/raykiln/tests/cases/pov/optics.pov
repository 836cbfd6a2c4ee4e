// Finishes, interiors, each kind of light, fog and a sky, in an older version's rules and a mirrored view.
#version 3.6;
global_settings { assumed_gamma 2.2 ambient_light <1, 0.8, 0.6> max_trace_level 6 }
camera { location <0, 4, -9> right -4 / 3 * x look_at <0, 0.7, 0> angle 48 }
light_source { <-6, 9, -5> rgb 0.7 parallel point_at 0 }
light_source { <3, 6, -2> rgb <0.2, 0.5, 0.8> spotlight point_at <1.5, 0, 0> radius 10 falloff 25 tightness 8 }
light_source { <-3, 1.5, -3> rgb <0.6, 0.3, 0> fade_distance 1.5 fade_power 3 }
light_source { <0, 2, -20> rgb 0.15 shadowless }
sky_sphere { pigment { gradient y color_map { [0 rgb 0.9] [0.4 rgb <0.1, 0.3, 0.8>] } } }
fog { fog_type 2 distance 14 fog_offset 0.2 fog_alt 0.6 rgbf <0.8, 0.85, 0.9, 0.3> }
plane { y, 0 pigment { rgb 0.7 } finish { reflection { 0.05, 0.7 falloff 3 } } }
#macro Ball(X, Z) <X, 0.7, Z>, 0.7 #end
sphere { Ball(-2.4, 1) pigment { rgb <1, 0.7, 0.2> } finish { brilliance 4 metallic specular 0.8 roughness 0.05 reflection { 0.4 metallic } } }
sphere { Ball(-0.8, 1) pigment { rgb <0.2, 0.3, 1> } finish { phong 0.6 phong_size 90 specular 0.4 roughness 0.2 emission 0.2 } }
sphere { Ball(0.8, 1) pigment { rgb 0.1 } finish { reflection { 1 fresnel } } interior { ior 2.4 } }
sphere { Ball(2.4, 1) pigment { rgb x } no_image }
sphere { Ball(-2.4, -1.2) pigment { rgbf <0.4, 0.8, 0.4, 0.8> } finish { reflection 0.2 conserve_energy } }
sphere { Ball(-0.8, -1.2) pigment { rgbt 1 } interior { ior 1.4 fade_distance 1 fade_power 2 fade_color <1, 0.2, 0.2> } }
sphere { Ball(0.8, -1.2) pigment { rgb y } no_shadow no_reflection }
sphere {
  Ball(2.4, -1.2) pigment { rgb 1 } interior_texture { pigment { rgb <1, 0.4, 0> } }
  clipped_by { plane { <0, 1, -1>, 1.5 } }
}
