package gitobject

import (
	"bufio"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"
)

// MaxWanted is how many objects one [Want] may name.
const MaxWanted = 4096

// Want is the gate's question to a delegate. The answer has a line for each object, in
// order: "KIND SIZE", or "missing 0". The object's bytes follow if it has at most Each.
// The answer ends early once it has carried over Total bytes.
type Want struct {
	IDs         []ID
	Each, Total int64
}

// Encode writes the question.
func (w Want) Encode() []byte {
	question := fmt.Appendf(nil, "git-objects %d %d", w.Each, w.Total)
	for _, id := range w.IDs {
		question = fmt.Appendf(question, "\n%s", id)
	}
	return question
}

// ParseWant reads a question.
func ParseWant(question []byte) (w Want, err error) {
	lines := strings.Split(string(question), "\n")
	if _, err := fmt.Sscanf(lines[0], "git-objects %d %d", &w.Each, &w.Total); err != nil {
		return w, errors.New("the gate asked for something other than git objects")
	}
	for _, line := range lines[1:] {
		id, err := ParseID(line)
		if err != nil {
			return w, err
		}
		w.IDs = append(w.IDs, id)
	}
	return w, nil
}

// Missing is the kind of an object that the delegate does not supply.
const Missing Kind = "missing"

// Info is what a delegate says of an object. It is proven only once the object's bytes are read to their end.
type Info struct {
	ID   ID
	Kind Kind
	Size int64
}

// Carries reports whether the object's bytes belong in the answer.
func (w Want) Carries(object Info) bool { return object.Kind != Missing && object.Size <= w.Each }

// WriteAnswer answers for objects, which are those wanted. write adds the bytes of one.
func (w Want) WriteAnswer(out io.Writer, objects []Info, write func(Info) error) error {
	for _, object := range w.Answered(objects) {
		_, err := fmt.Fprintf(out, "%s %d\n", object.Kind, object.Size)
		if err == nil && w.Carries(object) {
			err = write(object)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Answered returns those of the objects that the answer has room for.
func (w Want) Answered(objects []Info) []Info {
	var total int64
	for i, object := range objects {
		if total > w.Total {
			return objects[:i]
		}
		if w.Carries(object) {
			total += object.Size
		}
	}
	return objects
}

// ReadAnswer calls take for each object. data is nil if the answer does not carry it, and must
// otherwise be read to its end, where it fails unless the bytes have the hash that was asked for.
func (w Want) ReadAnswer(answer io.Reader, take func(object Info, data io.Reader) error) error {
	const maxSize = 1 << 40
	in := bufio.NewReader(answer)
	var total int64
	for i := 0; i < len(w.IDs) && total <= w.Total; i++ {
		object := Info{ID: w.IDs[i]}
		line, err := in.ReadSlice('\n')
		if err == nil {
			_, err = fmt.Sscanf(string(line), "%s %d\n", &object.Kind, &object.Size)
		}
		if err != nil || object.Size < 0 || object.Size > maxSize ||
			packTypes[object.Kind] == 0 && object.Kind != Missing {
			return fmt.Errorf("the delegate's answer for the git object %s cannot be read", object.ID.Short())
		}
		var data io.Reader
		if w.Carries(object) {
			total += object.Size
			sum := object.ID.Format().objectHash(object.Kind, object.Size)
			data = &checked{object.ID, io.LimitedReader{R: in, N: object.Size}, sum}
		}
		if err := take(object, data); err != nil {
			return err
		}
	}
	return nil
}

type checked struct {
	id   ID
	data io.LimitedReader
	sum  hash.Hash
}

func (c *checked) Read(p []byte) (int, error) {
	n, err := c.data.Read(p)
	c.sum.Write(p[:n])
	if errors.Is(err, io.EOF) && (c.data.N > 0 || ID(c.sum.Sum(nil)) != c.id) {
		err = fmt.Errorf("what the delegate sent as the git object %s does not have that hash", c.id.Short())
	}
	return n, err
}
