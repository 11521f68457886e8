package parallel

import (
	"bytes"
	"testing"
)

func TestAPanicReachesTheWaiterOnceTheOthersAreDone(t *testing.T) {
	var group Group
	isDone := false
	group.Go(func() { panic("bug") })
	group.Go(func() { isDone = true })
	defer func() {
		if got, ok := recover().(*Panic); !ok || got.Cause != "bug" || !bytes.Contains(got.Stack, []byte("parallel_test.go")) || !isDone {
			t.Errorf("got %+v", got)
		}
	}()
	group.Wait()
}
