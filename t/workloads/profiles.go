// Writes each kind of Go's profiles, as KIND.pb.gz, into the current folder.
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

var sum int
var kept [][]byte

func inlined(i int) int {
	return i * i % 1009 * i % 1013
}

//go:noinline
func spin(context.Context) {
	for start := time.Now(); time.Since(start) < 400*time.Millisecond; {
		for i := 0; i < 100000; i++ {
			sum += inlined(i)
		}
	}
}

//go:noinline
func keep[T any](size int) {
	kept = append(kept, make([]byte, size))
}

func contend() {
	var lock sync.Mutex
	done := make(chan bool)
	lock.Lock()
	go func() {
		lock.Lock()
		done <- true
	}()
	time.Sleep(100 * time.Millisecond)
	lock.Unlock()
	<-done
}

func create(kind string) *os.File {
	file, err := os.Create(kind + ".pb.gz")
	if err != nil {
		panic(err)
	}
	return file
}

func main() {
	runtime.MemProfileRate = 1
	runtime.SetBlockProfileRate(1)
	runtime.SetMutexProfileFraction(1)
	pprof.StartCPUProfile(create("cpu"))
	pprof.Do(context.Background(), pprof.Labels("route", "GET /a b"), spin)
	pprof.StopCPUProfile()
	for i := 0; i < 10; i++ {
		keep[string](1 << 16)
	}
	contend()
	runtime.GC()
	for _, kind := range []string{"heap", "allocs", "block", "mutex", "goroutine", "threadcreate"} {
		pprof.Lookup(kind).WriteTo(create(kind), 0)
	}
}
