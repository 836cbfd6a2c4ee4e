// Prints what the language computes. language.txt is what POV-Ray 3.7 prints.
#version 3.7;
global_settings { assumed_gamma 1 }
#macro Say(Name, Value) #debug concat(Name, ": ", vstr(5, Value + <0, 0, 0, 0, 0>, " ", 0, 3), "\n") #end

Say("precedence", <1 + 2 * -3, (1 < 2) + !0, (0 ? 4 : 1 | 0 & 0), 7 / 2, --1>)
Say("promotion", <1, 2> + <1, 2, 3> * 2 + 1)
Say("members", <(x).y, (<4, 5, 6>).z, (v).v, (t).filter, pi>)
Say("whole numbers", <mod(-5, 3), div(-5, 3), int(-1.7), floor(-1.2), bitwise_xor(12, 10)>)
Say("choices", <select(-1, 1, 2), select(0, 1, 2, 3), select(5, 1, 2, 3), max(1, 7, 3), atan2(-1, -1)>)
Say("turns", vrotate(<1, 2, 3>, <10, 20, 30>) + vaxis_rotate(x, <1, 1, 0>, 50) + vcross(x, y))

#declare Tinted = color rgb <1, 2, 3> * 0.5 filter 1;
#declare Spread = color 0.5;
#declare Named = color red 1 + 2 transmit 0.25;
#declare Curved = srgbt <0.5, 0.02, 1, 0.3>;
Say("colours", Tinted + Spread * 10) Say("channels", Named) Say("srgb", Curved) Say("grey", Tinted.gray)

#declare Chance = seed(42);
Say("chance", <rand(Chance), rand(Chance), rand(seed(0)), rand(Chance)>)

#macro Bump(Passed) #local Own = 1; #declare Passed = Passed + Own; #declare Made = 9; #end
#declare Own = 5; #declare Count = 1;
Bump(Count) Bump(Count) Bump(Count + 0)
Say("scopes", <Count, Own, Made, defined(Passed), defined(Made)>)

#macro Factorial(N) #if (N > 1) (N * Factorial(N - 1)) #else 1 #end #end
#macro Unwrapped(A) A + 1 #end
Say("macros", <Factorial(6), Unwrapped(2) * 10>)

#declare Sum = 0;
#for (I, 10, 1, -3) #declare Sum = Sum * 100 + I; #end
#declare Steps = 0;
#while (true) #declare Steps = Steps + 1; #if (Steps = 7) #break #end #end
Say("loops", <Sum, Steps>)

#for (I, 0, 4)
  #switch (I)
    #case (0) #debug "a"
    #range (1, 2) #debug "b" #break
    #case (3) #debug "c"
    #else #debug "d"
  #end
  #if (I = 1) #debug "1" #elseif (I = 2) #debug "2" #else #debug "-" #end
#end
#debug "\n"

#declare Grid = array[2][3] { { 1, 2, 3 }, { 4, 5, 6 } }
#declare Copy = Grid;
#declare Copy[1][2] = 60;
#declare Sparse = array[4];
#declare Sparse[2] = Grid;
Say("arrays", <Grid[1][2], Copy[1][2], dimension_size(Grid, 2), Sparse[2][0][1], defined(Sparse[1])>)

#declare Word = concat(strupr("ab"), substr("chalk", 2, 3), chr(33), "\"", str(-2.5, 7, 2), str(3, -4, 0));
#debug concat(Word, "\n")
Say("strings", <strlen(Word), asc("A"), val("12.5x"), (strcmp("a", "b") < 0), ("b" > "a")>)

#declare Scale = 3;
#declare Line = function(A, B) { A * Scale + max(B, 2) }
#declare Scale = 100;
#declare Twice = function { Line(x, y) * 2 + z }
#declare Moved = function { transform { scale 2 rotate 90 * z translate x inverse } }
Say("functions", <Line(1, 5), Twice(2, 0, 0.5)>) Say("transforms", Moved(3, 4, 5))

#declare Path = spline { -1, <0, 0, 0> 0, <1, 2, 0> 1, <3, 1, 0> 3, <4, 7, 0> 4, <9, 9, 0> }
#declare Cubic = spline { Path cubic_spline }
#declare Natural = spline { Path natural_spline }
#declare Quadratic = spline { Path quadratic_spline }
#for (Time, -1.5, 4.5, 1.3)
  Say("splines", <Path(Time).y, Cubic(Time).y, Natural(Time).y, Quadratic(Time).y>)
#end

#declare Dented = difference { box { -1, <1, 2, 1> } sphere { 2 * y, 0.5 } translate 10 * x }
#declare Normal = <0, 0, 0>;
#declare Landing = trace(Dented, <10.3, 50, 0>, -y, Normal);
Say("trace", Landing) Say("normal", Normal + 1)
Say("extents", max_extent(Dented) - min_extent(Dented))
Say("inside", <inside(Dented, <10, 0, 0>), inside(Dented, <10, 1.8, 0>), inside(Dented, <0, 0, 0>)>)

#fopen Data "language.csv" read
#while (defined(Data))
  #read (Data, Label, Number, Vector)
  Say(Label, Vector * Number)
#end
background { rgb 1 } sphere { 3 * z, 1 }
