"""The built-in color maps, sampled from Matplotlib's: evenly spaced sRGB colors, as hexadecimal bytes.

viridis, plasma, inferno and magma are by Nathaniel Smith, Stéfan van der Walt and Eric Firing; cividis by Jamie
Nuñez, Christopher Anderton and Ryan Renslow; turbo by Anton Mikhailov; and coolwarm by Kenneth Moreland.
The maps with capitals in their names are Cynthia Brewer's (colorbrewer.org).
"""

COLORMAPS = {
    "viridis": (
        "440154 450559 460a5d 470e61 471365 481769 481b6d 481f70 482374 482677 472a7a 472e7c 46327e 453581 "
        "443983 433d84 424086 414487 3f4788 3e4a89 3d4e8a 3b518b 3a548c 38588c 375b8d 355e8d 34618d 32648e "
        "31678e 306a8e 2e6d8e 2d708e 2c728e 2b758e 2a788e 297b8e 277e8e 26818e 25838e 24868e 23898e 228c8d "
        "218f8d 20928c 1f948c 1f978b 1f9a8a 1e9d89 1fa088 1fa287 21a585 22a884 25ab82 27ad81 2ab07f 2eb37c "
        "32b67a 37b878 3bbb75 40bd72 46c06f 4cc26c 52c569 58c765 5ec962 65cb5e 6ccd5a 73d056 7ad151 81d34d "
        "89d548 90d743 98d83e a0da39 a8db34 b0dd2f b8de29 c0df25 c8e020 d0e11c d8e219 dfe318 e7e419 efe51c "
        "f6e620 fde725"
    ),
    "plasma": (
        "0d0887 100788 130789 16078a 19068c 1b068d 1d068e 20068f 220690 240691 260591 280592 2a0593 2c0594 "
        "2e0595 2f0596 310597 330597 350498 370499 38049a 3a049a 3c049b 3e049c 3f049c 41049d 43039e 44039e "
        "46039f 48039f 4903a0 4b03a1 4c02a1 4e02a2 5002a2 5102a3 5302a3 5502a4 5601a4 5801a4 5901a5 5b01a5 "
        "5c01a6 5e01a6 6001a6 6100a7 6300a7 6400a7 6600a7 6700a8 6900a8 6a00a8 6c00a8 6e00a8 6f00a8 7100a8 "
        "7201a8 7401a8 7501a8 7701a8 7801a8 7a02a8 7b02a8 7d03a8 7e03a8 8004a8 8104a7 8305a7 8405a7 8606a6 "
        "8707a6 8808a6 8a09a5 8b0aa5 8d0ba5 8e0ca4 8f0da4 910ea3 920fa3 9410a2 9511a1 9613a1 9814a0 99159f "
        "9a169f 9c179e 9d189d 9e199d a01a9c a11b9b a21d9a a31e9a a51f99 a62098 a72197 a82296 aa2395 ab2494 "
        "ac2694 ad2793 ae2892 b02991 b12a90 b22b8f b32c8e b42e8d b52f8c b6308b b7318a b83289 ba3388 bb3488 "
        "bc3587 bd3786 be3885 bf3984 c03a83 c13b82 c23c81 c33d80 c43e7f c5407e c6417d c7427c c8437b c9447a "
        "ca457a cb4679 cc4778 cc4977 cd4a76 ce4b75 cf4c74 d04d73 d14e72 d24f71 d35171 d45270 d5536f d5546e "
        "d6556d d7566c d8576b d9586a da5a6a da5b69 db5c68 dc5d67 dd5e66 de5f65 de6164 df6263 e06363 e16462 "
        "e26561 e26660 e3685f e4695e e56a5d e56b5d e66c5c e76e5b e76f5a e87059 e97158 e97257 ea7457 eb7556 "
        "eb7655 ec7754 ed7953 ed7a52 ee7b51 ef7c51 ef7e50 f07f4f f0804e f1814d f1834c f2844b f3854b f3874a "
        "f48849 f48948 f58b47 f58c46 f68d45 f68f44 f79044 f79143 f79342 f89441 f89540 f9973f f9983e f99a3e "
        "fa9b3d fa9c3c fa9e3b fb9f3a fba139 fba238 fca338 fca537 fca636 fca835 fca934 fdab33 fdac33 fdae32 "
        "fdaf31 fdb130 fdb22f fdb42f fdb52e feb72d feb82c feba2c febb2b febd2a febe2a fec029 fdc229 fdc328 "
        "fdc527 fdc627 fdc827 fdca26 fdcb26 fccd25 fcce25 fcd025 fcd225 fbd324 fbd524 fbd724 fad824 fada24 "
        "f9dc24 f9dd25 f8df25 f8e125 f7e225 f7e425 f6e626 f6e826 f5e926 f5eb27 f4ed27 f3ee27 f3f027 f2f227 "
        "f1f426 f1f525 f0f724 f0f921"
    ),
    "inferno": (
        "000004 010108 02020e 040314 07051b 0a0722 0d0829 110a30 150b37 190c3e 1e0c45 230c4c 280b53 2d0b59 "
        "320a5e 380962 3d0965 420a68 470b6a 4c0c6b 510e6c 550f6d 5a116e 5f136e 64156e 69166e 6d186e 721a6e "
        "771c6d 7c1d6d 801f6c 85216b 8a226a 8f2469 932667 982766 9d2964 a22b62 a62d60 ab2f5e b0315b b43359 "
        "b93556 bd3853 c13a50 c63d4d ca404a ce4347 d24644 d54a41 d94d3d dd513a e05536 e35933 e65d2f e9612b "
        "eb6628 ee6a24 f06f20 f2741c f47918 f67e14 f78410 f8890c f98e09 fa9407 fb9906 fc9f07 fca50a fcaa0f "
        "fcb014 fbb61a fbbc21 fac228 f9c72f f8cd37 f7d340 f5d949 f4df53 f3e55d f2ea69 f1ef75 f2f482 f4f88e "
        "f8fb9a fcffa4"
    ),
    "magma": (
        "000004 010108 02020d 040414 06051a 090720 0c0926 100b2d 130d34 160f3b 1a1042 1e1149 221150 271258 "
        "2c115f 311165 36106b 3b0f70 400f74 451077 4a1079 4f127b 54137d 59157e 5d177f 621980 671b80 6b1d81 "
        "701f81 752181 792282 7e2482 832681 882781 8c2981 912b81 962c80 9b2e7f a02f7f a5317e aa337d ae347b "
        "b3367a b83779 bd3977 c23b75 c73d73 cc3f71 d0416f d5446d d9466b de4968 e24d66 e55064 e95462 ec5860 "
        "ef5d5e f2625d f4675c f66c5c f7725c f9785d fa7d5e fb835f fc8961 fc8e64 fd9467 fd9a6a fe9f6d fea571 "
        "feaa74 feb078 feb67c febb81 fec185 fec68a fecc8f fed194 fed799 fddc9e fde2a3 fde7a9 fcecae fcf2b4 "
        "fcf7b9 fcfdbf"
    ),
    "cividis": (
        "00224e 00234f 002451 002553 002554 002656 002758 002859 00285b 00295d 002a5f 002a61 002b62 002c64 "
        "002c66 002d68 002e6a 002e6c 002f6d 00306f 003070 003170 003171 013271 053371 083370 0c3470 0f3570 "
        "123570 143670 163770 18376f 1a386f 1c396f 1e3a6f 203a6f 213b6e 233c6e 243c6e 263d6e 273e6e 293f6e "
        "2a3f6d 2b406d 2d416d 2e416d 2f426d 31436d 32436d 33446d 34456c 35456c 36466c 38476c 39486c 3a486c "
        "3b496c 3c4a6c 3d4a6c 3e4b6c 3f4c6c 404c6c 414d6c 424e6c 434e6c 444f6c 45506c 46516c 47516c 48526c "
        "49536c 4a536c 4b546c 4c556c 4d556c 4e566c 4f576c 50576c 51586d 52596d 535a6d 545a6d 555b6d 555c6d "
        "565c6d 575d6d 585e6d 595e6e 5a5f6e 5b606e 5c616e 5d616e 5e626e 5e636f 5f636f 60646f 61656f 62656f "
        "636670 646770 656870 656870 666970 676a71 686a71 696b71 6a6c71 6b6d72 6c6d72 6c6e72 6d6f72 6e6f73 "
        "6f7073 707173 717274 727274 727374 737475 747475 757575 767676 777776 777777 787877 797977 7a7a78 "
        "7b7a78 7c7b78 7d7c78 7e7c78 7e7d78 7f7e78 807f78 817f78 828079 838179 848279 858279 868379 878478 "
        "888578 898578 8a8678 8b8778 8c8878 8d8878 8e8978 8f8a78 908b78 918b78 928c78 928d78 938e78 948e77 "
        "958f77 969077 979177 989277 999277 9a9376 9b9476 9c9576 9d9576 9e9676 9f9775 a09875 a19975 a29975 "
        "a39a74 a49b74 a59c74 a69c74 a79d73 a89e73 a99f73 aaa073 aba072 aca172 ada272 aea371 afa471 b0a571 "
        "b1a570 b3a670 b4a76f b5a86f b6a96f b7a96e b8aa6e b9ab6d baac6d bbad6d bcae6c bdae6c beaf6b bfb06b "
        "c0b16a c1b26a c2b369 c3b369 c4b468 c5b568 c6b667 c7b767 c8b866 c9b965 cbb965 ccba64 cdbb63 cebc63 "
        "cfbd62 d0be62 d1bf61 d2c060 d3c05f d4c15f d5c25e d6c35d d7c45c d9c55c dac65b dbc75a dcc859 ddc858 "
        "dec958 dfca57 e0cb56 e1cc55 e2cd54 e4ce53 e5cf52 e6d051 e7d150 e8d24f e9d34e ead34c ebd44b edd54a "
        "eed649 efd748 f0d846 f1d945 f2da44 f3db42 f5dc41 f6dd3f f7de3e f8df3c f9e03a fbe138 fce236 fde334 "
        "fee434 fee535 fee636 fee838"
    ),
    "turbo": (
        "30123b 341b51 372466 3a2d79 3d358b 3f3e9c 4146ac 434eba 4456c7 455ed3 4666dd 476ee6 4776ee 467df4 "
        "4685fa 458cfd 4294ff 3e9bfe 3aa3fc 35abf8 2fb2f4 2ab9ee 25c0e7 20c7df 1ccdd8 1ad4d0 18d9c8 18dec0 "
        "19e3b9 1de7b2 22ebaa 2aefa1 32f298 3cf58e 46f884 52fa7a 5dfc6f 69fd66 75fe5c 80ff53 8bff4b 96fe44 "
        "9ffd3f a7fc3a affa37 b7f735 bef434 c6f034 cdec34 d4e735 dbe236 e1dd37 e7d739 ecd13a f1cb3a f5c53a "
        "f8be39 fbb838 fcb136 fea933 fea130 fe992c fe9029 fc8725 fb7e21 f9751d f66c19 f36315 f05b12 ec530f "
        "e84b0c e4450a df3f08 da3907 d43305 ce2d04 c82803 c12302 b91e02 b21a01 a91601 a11201 980e01 8e0a01 "
        "850702 7a0403"
    ),
    "coolwarm": (
        "3b4cc0 445acc 4d68d7 5775e1 6282ea 6c8ef1 779af7 82a5fb 8db0fe 98b9ff a3c2ff aec9fd b8d0f9 c2d5f4 "
        "ccd9ee d5dbe6 dddddd e5d8d1 ecd3c5 f1ccb9 f5c4ad f7bba0 f7b194 f7a687 f49a7b f18d6f ec7f63 e57058 "
        "de604d d55042 cb3e38 c0282f b40426"
    ),
    "bwr": "0000ff ffffff ff0000",
    "seismic": "00004c 0000ff ffffff ff0000 800000",
    "RdBu": "67001f b2182b d6604d f4a582 fddbc7 f7f7f7 d1e5f0 92c5de 4393c3 2166ac 053061",
    "RdYlBu": "a50026 d73027 f46d43 fdae61 fee090 ffffbf e0f3f8 abd9e9 74add1 4575b4 313695",
    "RdYlGn": "a50026 d73027 f46d43 fdae61 fee08b ffffbf d9ef8b a6d96a 66bd63 1a9850 006837",
    "BrBG": "543005 8c510a bf812d dfc27d f6e8c3 f5f5f5 c7eae5 80cdc1 35978f 01665e 003c30",
    "PiYG": "8e0152 c51b7d de77ae f1b6da fde0ef f7f7f7 e6f5d0 b8e186 7fbc41 4d9221 276419",
    "PRGn": "40004b 762a83 9970ab c2a5cf e7d4e8 f7f7f7 d9f0d3 a6dba0 5aae61 1b7837 00441b",
    "PuOr": "7f3b08 b35806 e08214 fdb863 fee0b6 f7f7f7 d8daeb b2abd2 8073ac 542788 2d004b",
    "Spectral": "9e0142 d53e4f f46d43 fdae61 fee08b ffffbf e6f598 abdda4 66c2a5 3288bd 5e4fa2",
    "gray": "000000 ffffff",
    "Greys": "ffffff f0f0f0 d9d9d9 bdbdbd 969696 737373 525252 252525 000000",
    "Blues": "f7fbff deebf7 c6dbef 9ecae1 6baed6 4292c6 2171b5 08519c 08306b",
    "Greens": "f7fcf5 e5f5e0 c7e9c0 a1d99b 74c476 41ab5d 238b45 006d2c 00441b",
    "Oranges": "fff5eb fee6ce fdd0a2 fdae6b fd8d3c f16913 d94801 a63603 7f2704",
    "Purples": "fcfbfd efedf5 dadaeb bcbddc 9e9ac8 807dba 6a51a3 54278f 3f007d",
    "Reds": "fff5f0 fee0d2 fcbba1 fc9272 fb6a4a ef3b2c cb181d a50f15 67000d",
    "YlGnBu": "ffffd9 edf8b1 c7e9b4 7fcdbb 41b6c4 1d91c0 225ea8 253494 081d58",
    "YlOrRd": "ffffcc ffeda0 fed976 feb24c fd8d3c fc4e2a e31a1c bd0026 800026",
    "cool": "00ffff ff00ff",
    "hot": (
        "0b0000 0d0000 100000 120000 150000 180000 1a0000 1d0000 200000 220000 250000 270000 2a0000 2d0000 "
        "2f0000 320000 350000 370000 3a0000 3c0000 3f0000 420000 440000 470000 4a0000 4c0000 4f0000 510000 "
        "540000 570000 590000 5c0000 5f0000 610000 640000 660000 690000 6c0000 6e0000 710000 740000 760000 "
        "790000 7b0000 7e0000 810000 830000 860000 890000 8b0000 8e0000 900000 930000 960000 980000 9b0000 "
        "9e0000 a00000 a30000 a50000 a80000 ab0000 ad0000 b00000 b30000 b50000 b80000 ba0000 bd0000 c00000 "
        "c20000 c50000 c80000 ca0000 cd0000 cf0000 d20000 d50000 d70000 da0000 dd0000 df0000 e20000 e40000 "
        "e70000 ea0000 ec0000 ef0000 f20000 f40000 f70000 f90000 fc0000 ff0000 ff0200 ff0500 ff0800 ff0a00 "
        "ff0d00 ff1000 ff1200 ff1500 ff1700 ff1a00 ff1d00 ff1f00 ff2200 ff2500 ff2700 ff2a00 ff2c00 ff2f00 "
        "ff3200 ff3400 ff3700 ff3a00 ff3c00 ff3f00 ff4100 ff4400 ff4700 ff4900 ff4c00 ff4f00 ff5100 ff5400 "
        "ff5600 ff5900 ff5c00 ff5e00 ff6100 ff6400 ff6600 ff6900 ff6b00 ff6e00 ff7100 ff7300 ff7600 ff7900 "
        "ff7b00 ff7e00 ff8000 ff8300 ff8600 ff8800 ff8b00 ff8e00 ff9000 ff9300 ff9500 ff9800 ff9b00 ff9d00 "
        "ffa000 ffa200 ffa500 ffa800 ffaa00 ffad00 ffb000 ffb200 ffb500 ffb700 ffba00 ffbd00 ffbf00 ffc200 "
        "ffc500 ffc700 ffca00 ffcc00 ffcf00 ffd200 ffd400 ffd700 ffda00 ffdc00 ffdf00 ffe100 ffe400 ffe700 "
        "ffe900 ffec00 ffef00 fff100 fff400 fff600 fff900 fffc00 fffe00 ffff03 ffff07 ffff0b ffff0f ffff13 "
        "ffff17 ffff1b ffff1f ffff22 ffff26 ffff2a ffff2e ffff32 ffff36 ffff3a ffff3e ffff42 ffff46 ffff4a "
        "ffff4e ffff52 ffff56 ffff5a ffff5e ffff61 ffff65 ffff69 ffff6d ffff71 ffff75 ffff79 ffff7d ffff81 "
        "ffff85 ffff89 ffff8d ffff91 ffff95 ffff99 ffff9d ffffa0 ffffa4 ffffa8 ffffac ffffb0 ffffb4 ffffb8 "
        "ffffbc ffffc0 ffffc4 ffffc8 ffffcc ffffd0 ffffd4 ffffd8 ffffdc ffffdf ffffe3 ffffe7 ffffeb ffffef "
        "fffff3 fffff7 fffffb ffffff"
    ),
    "jet": (
        "000080 000084 000089 00008d 000092 000096 00009b 00009f 0000a4 0000a8 0000ad 0000b2 0000b6 0000bb "
        "0000bf 0000c4 0000c8 0000cd 0000d1 0000d6 0000da 0000df 0000e3 0000e8 0000ed 0000f1 0000f6 0000fa "
        "0000ff 0000ff 0000ff 0000ff 0000ff 0004ff 0008ff 000cff 0010ff 0014ff 0018ff 001cff 0020ff 0024ff "
        "0028ff 002cff 0030ff 0034ff 0038ff 003cff 0040ff 0044ff 0048ff 004cff 0050ff 0054ff 0058ff 005cff "
        "0060ff 0064ff 0068ff 006cff 0070ff 0074ff 0078ff 007cff 0080ff 0084ff 0088ff 008cff 0090ff 0094ff "
        "0098ff 009cff 00a0ff 00a4ff 00a8ff 00acff 00b0ff 00b4ff 00b8ff 00bcff 00c0ff 00c4ff 00c8ff 00ccff "
        "00d0ff 00d4ff 00d8ff 00dcfe 00e0fb 00e4f8 02e8f4 06ecf1 09f0ee 0cf4eb 0ff8e7 13fce4 16ffe1 19ffde "
        "1cffdb 1fffd7 23ffd4 26ffd1 29ffce 2cffca 30ffc7 33ffc4 36ffc1 39ffbe 3cffba 40ffb7 43ffb4 46ffb1 "
        "49ffad 4dffaa 50ffa7 53ffa4 56ffa0 5aff9d 5dff9a 60ff97 63ff94 66ff90 6aff8d 6dff8a 70ff87 73ff83 "
        "77ff80 7aff7d 7dff7a 80ff77 83ff73 87ff70 8aff6d 8dff6a 90ff66 94ff63 97ff60 9aff5d 9dff5a a0ff56 "
        "a4ff53 a7ff50 aaff4d adff49 b1ff46 b4ff43 b7ff40 baff3c beff39 c1ff36 c4ff33 c7ff30 caff2c ceff29 "
        "d1ff26 d4ff23 d7ff1f dbff1c deff19 e1ff16 e4ff13 e7ff0f ebff0c eeff09 f1fc06 f4f802 f8f500 fbf100 "
        "feed00 ffea00 ffe600 ffe200 ffde00 ffdb00 ffd700 ffd300 ffd000 ffcc00 ffc800 ffc400 ffc100 ffbd00 "
        "ffb900 ffb600 ffb200 ffae00 ffab00 ffa700 ffa300 ff9f00 ff9c00 ff9800 ff9400 ff9100 ff8d00 ff8900 "
        "ff8600 ff8200 ff7e00 ff7a00 ff7700 ff7300 ff6f00 ff6c00 ff6800 ff6400 ff6000 ff5d00 ff5900 ff5500 "
        "ff5200 ff4e00 ff4a00 ff4700 ff4300 ff3f00 ff3b00 ff3800 ff3400 ff3000 ff2d00 ff2900 ff2500 ff2200 "
        "ff1e00 ff1a00 ff1600 ff1300 fa0f00 f60b00 f10800 ed0400 e80000 e40000 df0000 da0000 d60000 d10000 "
        "cd0000 c80000 c40000 bf0000 bb0000 b60000 b20000 ad0000 a80000 a40000 9f0000 9b0000 960000 920000 "
        "8d0000 890000 840000 800000"
    ),
}
