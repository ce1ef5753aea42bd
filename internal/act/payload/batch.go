package payload

// ValueReader returns a function that checks one value as a person typed it, as [Form.Compose] will.
// With it, a reader of batch files can name every bad line.
func (f Form) ValueReader() func(field Field, typed string) (Value, error) {
	r := f.reader()
	return func(field Field, typed string) (Value, error) {
		text, err := r.tidy(field, Arg{Value: typed})
		if err != nil {
			return Value{}, err
		}
		return r.read(field, text)
	}
}
