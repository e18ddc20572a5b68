//! Each operator's value and notation.

use wavescope_counters::Value;

use crate::read;

const VALUES: [u64; 12] = [7, 2, 9, 4, 0, 1, 0, 3, 5, 0, 6, 8];

#[test]
fn every_operator_gives_its_value_in_both_types() {
    // Vectors are weighed apart by a last operator that is not symmetric, so that their order is checked.
    for (formula, float, integer) in [
        ("0,1,+", 9.0, 9),
        ("0,1,-", 5.0, 5),
        ("1,0,-", -5.0, u64::MAX - 4),
        ("0,1,*", 14.0, 14),
        ("0,1,/", 3.5, 3),
        ("0,4,/", 0.0, 0),
        ("0,1,/,1,*", 7.0, 6),
        ("0,1,5,ifnotzero", 2.0, 2),
        ("0,1,4,ifnotzero", 7.0, 7),
        ("0,1,sum", 9.0, 9),
        ("0..3,sum4", 22.0, 22),
        ("0..11,sum12", 45.0, 45),
        ("0,1,min", 2.0, 2),
        ("0,2,3,min3", 4.0, 4),
        ("0,1,max", 7.0, 7),
        ("0..3,max4", 9.0, 9),
        ("0,1,avg", 4.5, 4),
        ("0..3,avg4", 5.5, 5),
        ("0,1,4,5,comparemax2", 2.0, 2),
        ("0,1,4,6,comparemax2", 0.0, 0),
        ("0..7,comparemax4", 4.0, 4),
        ("0..7,vcomparemax4", 4.0, 4),
        ("0..11,comparemax6", 9.0, 9),
        ("0..3,vecsum2,/", 16.0 / 6.0, 2),
        ("2,0,3,1,vecsub2,(10),*,+", 55.0, 55),
        ("0,2,1,3,vecdiv2,-", 1.25, 1),
        ("0,2,4,3,vecdiv2,+", 2.25, 2),
        ("2,0,1,scalarSub2,/", 2.0 / 7.0, 0),
        ("3,0,1,scalarSub2,+", 2.0, u64::MAX),
        ("1,2,3,scalarMul2,-", 10.0, 10),
        ("2,3,1,scalarDiv2,-", 2.5, 2),
        ("2,3,4,scalarDiv2,+", 0.0, 0),
        ("0 1 , MAX  (3) *", 21.0, 21),
        ("A*,sum12,a2,-,A*[2..3],sum,+", 49.0, 49),
    ] {
        assert_eq!(read("gpa_float64", &VALUES, formula).value, Ok(Value::Float(float)), "{formula}");
        assert_eq!(read("gpa_uint64", &VALUES, formula).value, Ok(Value::Integer(integer)), "{formula}");
    }
}

#[test]
fn every_device_constant_has_its_value() {
    for (name, value) in [
        ("num_shader_engines", 2),
        ("num_shader_arrays", 3),
        ("NUM_SIMDS", 5),
        ("num_cus", 7),
        ("num_prim_pipes", 11),
        ("su_clocks_prim", 13),
        ("su_clock_prim", 13),
        ("MAX_WAVES", 17),
        ("TS_FREQ", 19),
    ] {
        assert_eq!(read("gpa_uint64", &[], name).value, Ok(Value::Integer(value)), "{name}");
    }
}

#[test]
fn integers_keep_all_their_bits() {
    let large = (1 << 60) + 1;
    assert_eq!(read("gpa_uint64", &[large, 2], "0,1,*,(1),+").value, Ok(Value::Integer((1 << 61) + 3)));
    assert_eq!(read("gpa_uint64", &[large, large - 1], "0,1,min").value, Ok(Value::Integer(large - 1)));
    assert_eq!(read("gpa_float64", &[3], "0,(-0.5),*").value, Ok(Value::Float(-1.5)));
}

#[test]
fn a_missing_input_makes_the_counter_unavailable() {
    let reading = read("gpa_float64", &[1, 2], "0..2,sum3,(0),*");
    assert_eq!(reading.value, Err("no value is given for A2".into()));
    assert_eq!(reading.inputs[0].total, None);
    assert_eq!(read("gpa_float64", &[1], "(1e308),(10),*").value, Err("the formula overflows".into()));
}

#[test]
fn formulas_read_as_ordinary_notation() {
    for (formula, notation) in [
        ("0,1,+,2,*", "(A0 + A1) * A2"),
        ("0,1,2,-,-", "A0 - (A1 - A2)"),
        ("0,1,/,(100),*,(100),min", "min(A0 / A1 * 100, 100)"),
        ("0,1,num_simds,*,/", "A0 / (A1 * num_simds)"),
        ("(0),0..3,sum4,4,ifnotzero,(0.5),+", "(A4 != 0 ? sum(A*[0..3]) : 0) + 0.5"),
        ("0..7,vecsub4,max4", "max(A*[0..3] - A*[4..7])"),
        ("0..7,comparemax4", "max(A*[0..3] where A*[4..7] != 0)"),
        ("(2),0,5,scalarMul2,avg", "average(2 * [A0, A5])"),
        ("0..3,vecsum2,/", "(A*[0..1] + A*[2..3])[0] / (A*[0..1] + A*[2..3])[1]"),
    ] {
        assert_eq!(read("gpa_float64", &VALUES, formula).formula, notation);
    }
}
