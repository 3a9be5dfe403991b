"""Tensor text and how it prints. Real IREE is held to the same table."""

SAME_AS_IREE = [
    ("3xf32", "3xf32=0 0 0"),
    ("3xf32=", "3xf32=0 0 0"),
    ("2x3xi16=7", "2x3xi16=[7 7 7][7 7 7]"),
    ("2x3xi32=9,8,7,6,5,4", "2x3xi32=[9 8 7][6 5 4]"),
    ("2x1x2xui8=[[5 6]][[7 8]]", "2x1x2xui8=[[5 6]][[7 8]]"),
    ("3xf32=1e-5 100000 -0.0", "3xf32=1E-05 100000 -0"),
    ("3xf32=inf -inf nan", "3xf32=INF -INF NAN"),
    ("f32=0x1p4", "f32=16"),
    ("2xf16=0.1 70000", "2xf16=0.0999756 INF"),
    ("bf16=3.14159", "bf16=3.14062"),
    ("f8E4M3FN=0.3", "f8E4M3FN=0.3125"),
    ("3xi8=200 0x7f -128", "3xi8=-56 127 -128"),
    ("2xi1=01 00", "2xi1=01 00"),
    ("2x*16=BEEF 00ff", "2x*16=BEEF 00FF"),
    ("cf64=0000803F00000040", "cf64=0000803F00000040"),
    ("0x3xf32", "0x3xf32="),
    ("2x0xf32", "2x0xf32=[][]"),
    ('"2xf32 = 1 2"', "2xf32=1 2"),
]

# IREE stops at six digits.
MORE_DIGITS = [
    ("f64=0.1234567891", "f64=0.1234567891"),
    ("1xf32=1234567", "1xf32=1.234567E+06"),
]

ELIDED = [
    ("2x3xi32=1 2 3 4 5 6", 3, "2x3xi32=[1 2 3][...]"),
    ("2x3xi32=1 2 3 4 5 6", 4, "2x3xi32=[1 2 3][4...]"),
    ("3x2xi32=1", 2, "3x2xi32=[1 1][...][...]"),
    ("2x2x2xi32=1", 3, "2x2x2xi32=[[1 1][1...]][[...][...]]"),
    ("5xi32=1", 2, "5xi32=1 1..."),
]

REFUSED = [
    ("3xi32=1 2", "needs 3 items"),
    ("2xi32=1 2 3", "needs 2 items"),
    ("2xf32=[]", "but got 0"),
    ("si8=200", "out of range"),
    ("ui8=256", "out of range"),
    ("ui8=-1", "out of range"),
    ("2xu8=1", "not a shape and type"),
    ("?xf32=1", "not a shape and type"),
    ("2xx16=BEEF", "not a shape and type"),
]
