//! Definition, name and CSV files, well formed and not.

use expect_test::expect;
use wavescope_counters::{Definitions, Names, Sample, Source, Value};
use wavescope_source::Diagnostic;

const TWO_SECTIONS: &str = "# A comment
Name=Waves
desc=#Compute#Waves = all of them, # and no more.
usage=Items
[DX11Gfx103]
SPI*_WAVE[2..3] # two engines
eqn=0
[DX12Gfx103]
[VKGfx103]
SPI*_WAVE[2..3]
OTHER
eqn=SPI*_WAVE,sum2,other,+
";

fn place(error: &Diagnostic) -> String {
    format!("{}:{}: {}\n", error.line.unwrap(), error.column.unwrap_or(0), error.message)
}

#[test]
fn a_section_chooses_the_formula() {
    let definitions = Definitions::parse(&TWO_SECTIONS.replace('\n', "\r\n"));
    let sample = &Sample::parse_csv("spi2_wave,10\nSPI3_WAVE,20\nOTHER,3", &Names::default()).unwrap()[0];
    let value = |section| definitions.read(section, sample).pop().map(|reading| reading.value.unwrap());
    assert_eq!(value(None), Some(Value::Float(33.0)));
    assert_eq!(value(Some("dx11gfx103")), Some(Value::Float(10.0)));
    assert_eq!(value(Some("VKGfx11")), None);
    let counter = &definitions.counters[0];
    assert_eq!((&*counter.group, counter.usage), ("Compute", "items"));
    assert_eq!(counter.description, "Waves = all of them, # and no more.");
}

#[test]
fn a_malformed_definition_gets_an_error_at_its_line_and_token() {
    let errors: String = [
        "X\nname=C\neqn=(1)",
        "name=\nX\neqn=0",
        "name=C\nX",
        "name=C\neqn=(1)\nname=C\neqn=(2)",
        "name=C\ntype=float",
        "name=C\nusage = laps",
        "name=C\nunit=items",
        "name=C\n[VK\nX\neqn=0",
        "name=C\nX Y\neqn=0",
        "name=C\nX*\neqn=0",
        "name=C\nX*[3..1]\neqn=0",
        "name=C\nX*[0..9999]\neqn=0",
        "name=C\nX\neqn=",
        "name=C\nX\neqn=0,100,*",
        "name=C\nX\neqn=0,(100,*",
        "name=C\nX\neqn=0,(é),*",
        "name=C\ntype=gpa_uint64\nX\neqn=0,(0.5),*",
        "name=C\nX\neqn=0, 0, summ2",
        "name=C\nX\neqn=0,sum0",
        "name=C\nX*[0..2]\neqn=X*,sum4",
        "name=C\nX\neqn=0,X",
        "name=C\nX\neqn=0\nY",
    ]
    .iter()
    .flat_map(|text| Definitions::parse(text).errors)
    .map(|error| place(&error))
    .collect();
    expect![[r#"
        1:1: `X` comes before the first `name=` line
        1:6: the counter's name is empty
        1:6: `C` has no `eqn=` line
        3:6: `C` is already defined
        2:6: `float` is not one of gpa_float64, gpa_uint64
        2:9: `laps` is not one of items, percentage, ratio, cycles, nanoseconds, milliseconds, bytes, kilobytes
        2:1: `unit` is not one of name, desc, group, type, usage, spm, discrete, eqn
        2:1: `[VK` lacks its closing bracket
        2:1: `X Y` is not the name of a hardware counter, a [section] or a key=value line
        2:1: `X*` must have both one `*` and a range of instances such as [0..3], or neither
        2:1: `X*[3..1]` must end in a rising range of instances, such as [0..3]
        2:1: `X*[0..9999]` takes the counter past the limit of 4096 inputs
        3:5: the formula is empty
        3:7: `100` names no input: the listed hardware counters are 0..0, and constants go in parentheses
        3:7: `(100` lacks its closing parenthesis
        3:7: `(é)` is not a number
        4:7: `(0.5)` is not a whole number that a gpa_uint64 counter can hold
        3:11: `summ2` is not an operator, a device constant or a hardware counter that is listed above
        3:7: `sum0` is not an operator, a device constant or a hardware counter that is listed above
        3:8: `sum4` takes 4 values, but the stack holds 3
        3:7: `X` ends the formula with 2 values on the stack, where one must remain
        4:1: `Y` is not followed by an `eqn=` line
    "#]]
    .assert_eq(&errors);
}

#[test]
fn a_fault_costs_only_its_own_counter() {
    let definitions = Definitions::parse("name=A\neqn=+\nname=B\neqn=(1)");
    assert_eq!((definitions.errors.len(), &*definitions.counters[0].name), (1, "B"));
}

#[test]
fn random_formulas_are_refused_or_evaluate() {
    let words = "0 1 0..3 A* A2 (2) (0) + - * / sum max3 avg4 vecsub vecdiv3 scalarSub scalarDiv1 comparemax ifnotzero";
    let (words, mut rng, mut evaluated): (Vec<_>, _, _) = (words.split(' ').collect(), fastrand::Rng::with_seed(9), 0);
    let sample = &Sample::parse_csv("A0,A1,A2,A3\n0,1,2,18446744073709551615", &Names::default()).unwrap()[0];
    for round in 0..20_000 {
        let formula: Vec<_> = (0..rng.usize(1..9)).map(|_| words[rng.usize(..words.len())]).collect();
        let ty = ["gpa_uint64", "gpa_float64"][round % 2];
        let definitions = Definitions::parse(&format!("name=C\ntype={ty}\nA*[0..3]\neqn={}", formula.join(",")));
        let readings = definitions.read(None, sample);
        assert_eq!(readings.iter().filter(|reading| reading.value.is_ok()).count() + definitions.errors.len(), 1);
        evaluated += readings.len();
    }
    assert!(evaluated > 500, "only {evaluated} formulas were well formed");
}

#[test]
fn values_come_in_rows_or_columns() {
    let names = Names::parse("24 , BUSY , gpa_uint64\n").unwrap();
    for text in ["24,5\n", "Counter,Value\r\n\"busy\", 5.0\r\n", "Draw,BUSY,Idle\nshadows,5,\n", "BUSY\n5"] {
        let sample = &Sample::parse_csv(text, &names).unwrap()[0];
        assert_eq!(sample.counter("Busy"), Ok(5), "{text}");
        assert!(sample.counter("Idle").is_err());
    }
    let labels = Sample::parse_csv("Draw,X\nsky,1\nsea,2", &names).unwrap().into_iter().map(|sample| sample.label);
    assert_eq!(labels.flatten().collect::<Vec<_>>(), ["sky", "sea"]);
}

#[test]
fn a_row_that_starts_with_a_number_sign_may_be_a_sample() {
    let read = |text: &str| -> Vec<_> {
        let samples = Sample::parse_csv(text, &Names::default()).unwrap();
        samples.into_iter().map(|sample| (sample.counter("X").unwrap(), sample.label.unwrap_or_default())).collect()
    };
    for text in ["Draw,X\n#1,5\n# note, \"open\n#sky,9\n#2,6", "#,X,\r#1,5,\r#2,6,\r"] {
        assert_eq!(read(text), [(5, "#1".into()), (6, "#2".into())], "{text}");
    }
    assert_eq!(read("Y,X\n#1,5\n2,6"), [(6, String::new())]);
    assert_eq!(read("name,value,\nX,7,"), [(7, String::new())]);
    assert_eq!(read("Draw,X\n[sky],8"), [(8, "[sky]".into())]);
}

#[test]
fn a_line_may_list_instances_with_gaps() {
    let definitions = Definitions::parse("name=C\rpixonly=1\rspm=2\rX*[0, 1..2,5]\reqn=X*,sum4,3,*,X*[0..1],+,+");
    let sample = &Sample::parse_csv("X0,X1,X2,X5\n1,2,3,10", &Names::default()).unwrap()[0];
    assert_eq!(definitions.read(None, sample)[0].value, Ok(Value::Float(163.0)));
}

#[test]
fn input_past_a_limit_is_refused() {
    let wide: String = (0..200).map(|index| format!("name=C{index}\nX*[0..4095]\neqn=X*,sum4096\n")).collect();
    for (text, limit) in [
        ("#".repeat(2 << 20), "1 MiB"),
        (wide, "1048576 inputs"),
        (format!("name=C\n{}", "X".repeat(129)), "128 letters"),
        (format!("name=C\n{}", "X\n".repeat(1025)), "1024 lines"),
        (format!("name=C\nX\neqn=0{}", ",0,+".repeat(512)), "1024 tokens"),
    ] {
        assert!(Definitions::parse(&text).errors[0].message.contains(&format!("limit of {limit}")), "{limit}");
    }
    let error = Sample::parse_csv(&"1\n".repeat(300_000), &Names::default()).unwrap_err();
    assert!(error.message.contains("limit of 262144 lines"));
}

#[test]
fn malformed_values_and_names_get_an_error_at_their_line() {
    let values = ["A,1\r\n\r\n# note\r\nB,-1", "A,1\na,2", "A,B\n1,2\n1,2,3", "A,B\n1,x", "A,B,C", "A;7\nB;2"];
    let values = values.map(|text| Sample::parse_csv(text, &Names::default()).unwrap_err());
    let names = ["1 , A", "x , A , gpa_uint64", "1,A,gpa_uint64\n1,B,gpa_uint64", "1 , A , int"];
    let names = names.map(|text| Names::parse(text).unwrap_err());
    let lacking = Names::parse("1,SPI2_WAVE,gpa_uint64").unwrap().check(&Definitions::parse(TWO_SECTIONS), None);
    expect![[r#"
        4:0: the value `-1` of `B` is not a whole number from 0 to 2^64 - 1
        2:0: `a` has a value already
        3:0: this row has 3 cells, but the first has 2
        2:0: the value `x` of `B` is not a whole number from 0 to 2^64 - 1
        1:0: no row of values follows this row of names
        1:0: commas must separate the cells, not semicolons or tabs
        1:1: `1 , A` is not of the form number , name , type
        1:1: `x` is not a counter's number
        2:1: `1` is the number of an earlier counter
        1:9: `int` is not a counter's type, such as gpa_uint64
        10:1: `SPI3_WAVE` is not in the name file
        11:1: `OTHER` is not in the name file
    "#]]
    .assert_eq(&values.iter().chain(&names).chain(&lacking).map(place).collect::<String>());
}
