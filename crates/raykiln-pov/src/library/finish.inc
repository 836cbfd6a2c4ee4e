// Finishes, from dull to glossy.
#declare Dull = finish { specular 0.5 roughness 1 / 6.7 }
#declare Shiny = finish { specular 1 roughness 1 / 1000 }
#declare Glossy = finish { Shiny roughness 1 / 10000 reflection 0.13 }
#declare Phong_Dull = finish { phong 0.5 phong_size 1 }
#declare Phong_Shiny = finish { phong 1 phong_size 200 }
#declare Phong_Glossy = finish { Phong_Shiny phong_size 300 reflection 0.13 }
#declare Luminous = finish { diffuse 0 ambient 1 }
#declare Mirror = finish { Luminous ambient 0 reflection 1 }
