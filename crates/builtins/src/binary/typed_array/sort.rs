//! <https://tc39.es/ecma262/#sec-%typedarray%.prototype.sort>

use num_traits::{AsPrimitive, PrimInt};
use pancake_eval::{Call, Completion, ElementType, TypedArray, Value, Vm};

use super::copy::duplicate;
use super::{is_float, state, valid_this};
use crate::array::sort::{comparator, sort_by_function};
use crate::binary::Span;

/// Sorts the elements as unsigned words, after changing each so that the two orders agree.
fn sort_words<T: PrimInt + bytemuck::Pod>(vm: &Vm, array: &TypedArray) -> Completion<()>
where
    u64: AsPrimitive<T>,
{
    use ElementType::{BigInt64, Int8, Int16, Int32};
    let (of, span) = (array.element_type, Span::of_array(array));
    let (mut words, sign) = (span.to_words::<T>(vm)?, T::one().rotate_right(1));
    if is_float(of) {
        // Negative numbers run backwards. NaN, whatever its sign, goes last.
        let infinity: T = of.encode(&f64::INFINITY.into()).as_();
        words.iter_mut().for_each(|word| {
            *word = if *word >= sign && *word ^ sign <= infinity { !*word } else { *word | sign }
        });
        words.sort_unstable();
        words.iter_mut().for_each(|word| *word = if *word < sign { !*word } else { *word ^ sign });
    } else {
        words.sort_unstable();
        if matches!(of, Int8 | Int16 | Int32 | BigInt64) {
            let first_negative = words.partition_point(|&word| word < sign);
            words.rotate_left(first_negative);
        }
    }
    span.write(bytemuck::cast_slice(&words));
    Ok(())
}

fn sort_elements(vm: &Vm, array: &TypedArray, length: usize, comparator: Option<&Value>) -> Completion<()> {
    let Some(function) = comparator else {
        return match array.element_type.size() {
            1 => sort_words::<u8>(vm, array),
            2 => sort_words::<u16>(vm, array),
            4 => sort_words::<u32>(vm, array),
            _ => sort_words::<u64>(vm, array),
        };
    };
    vm.check_list_length(length)?;
    let mut values: Vec<_> = (0..length).map(|index| array.element(index)).collect();
    sort_by_function(vm, &mut values, function)?;
    values.iter().enumerate().for_each(|(index, value)| array.set_element(index, value));
    Ok(())
}

pub(super) fn sort(vm: &Vm, call: Call) -> Completion<Value> {
    let (comparator, (array, length)) = (comparator(vm, call)?, valid_this(vm, call)?);
    sort_elements(vm, array, length, comparator)?;
    Ok(call.this().clone())
}

pub(super) fn to_sorted(vm: &Vm, call: Call) -> Completion<Value> {
    let (comparator, (array, length)) = (comparator(vm, call)?, valid_this(vm, call)?);
    let result = duplicate(vm, array, length)?;
    sort_elements(vm, state(&result), length, comparator)?;
    Ok(result.into())
}
