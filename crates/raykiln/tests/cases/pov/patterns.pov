// Every pattern that takes no noise, with maps, layers, warps, normals and pictures.
#version 3.7;
global_settings { assumed_gamma 1 }
camera { orthographic location <3, 2, -9> right 6 * x up 4 * y }
light_source { <-30, 40, -60> rgb 1.3 }
#declare Fire = color_map { [0 rgb <0.1, 0, 0.4>] [0.5 rgb <1, 0.2, 0>] [1 rgb <1, 1, 0.6>] }
#declare Shiny = texture { pigment { rgb <0.2, 0.6, 0.3> } finish { phong 1 phong_size 5 } }
#declare All = array[24] {
  texture { pigment { gradient <1, 2, 0> sine_wave phase 0.3 color_map { Fire } } },
  texture { pigment { marble scale 0.4 rotate 20 * z color_map { Fire } } },
  texture { pigment { wood scale 0.3 scallop_wave color_map { Fire } } },
  texture { pigment { onion frequency 3 scale <1, 2, 1> cubic_wave color_map { Fire } } },
  texture { pigment { leopard scale 0.08 poly_wave 0.5 color_map { Fire } } },
  texture { pigment { radial frequency 3 triangle_wave rotate 70 * x color_map { Fire } } },
  texture { pigment { spiral1 3 scale 0.6 color_map { Fire } } },
  texture { pigment { spiral2 2 color_map { Fire } } },
  texture { pigment { boxed scale <0.5, 0.4, 2> color_map { Fire } } },
  texture { pigment { spherical scale <0.6, 0.6, 2> warp { repeat 0.5 * x flip x offset 0.1 * y } color_map { Fire } } },
  texture { pigment { quilted control0 0.2 control1 0.9 scale 0.4 color_map { Fire } } },
  texture { pigment { mandel 12 scale 0.3 color_map { Fire } } },
  texture { pigment { hexagon scale 0.25 rotate 90 * x } },
  texture { pigment { brick rgb 1, rgb x scale 0.07 } },
  texture { pigment { checker pigment { planar scale 0.5 } pigment { cylindrical color_map { Fire } } scale 0.7 } },
  texture { pigment { average pigment_map { [1 rgb y] [3 gradient x color_map { Fire }] } } },
  texture { pigment { image_map { png "tile.png" interpolate 2 } scale 1.5 translate -0.4 } },
  texture { pigment { image_map { png "tile.png" map_type 1 } rotate 30 * y } },
  texture { Shiny } texture { pigment { image_map { png "tile.png" map_type 2 once } scale 0.4 } },
  texture { Shiny } texture { pigment { gradient y color_map { [0 rgbf <1, 0.3, 0, 0>] [1 rgbf <1, 0.5, 1, 1>] } } },
  texture { gradient x texture_map { [0.2 Shiny] [0.8 pigment { rgb z } finish { ambient 0.6 }] } scale 0.6 },
  texture { checker texture { Shiny } texture { pigment { rgb 1 } } scale 0.45 },
  texture { Shiny normal { gradient y 1.5 sine_wave scale <1, 0.3, 1> } },
  texture { Shiny normal { onion 0.8 slope_map { [0 <0, 1>] [0.5 <1, 0>] [1 <0, -1>] } scale <0.3, 0.3, 9> } }
}
#for (I, 0, 23)
  sphere { 0, 0.48 texture { All[I] } rotate 10 * y translate <mod(I, 6) + 0.5, 3.5 - div(I, 6), 0> }
#end
