package payload

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"foura-mcp/shared/base/memory"
)

// S3 keeps blobs in a bucket, whose lifecycle rule deletes them. It is never full, so owners do not matter to it.
type S3 struct {
	Bucket string
	Client func() (*s3.Client, error)
}

// Put implements Blobs.
func (b S3) Put(ctx context.Context, _ Owner, name string, data []byte) error {
	client, err := b.Client()
	if err != nil {
		return err
	}
	_, err = client.PutObject(ctx, &s3.PutObjectInput{Bucket: &b.Bucket, Key: &name, Body: bytes.NewReader(data)})
	return err
}

// Get implements Blobs. S3 says NoSuchKey only to a role that has s3:ListBucket.
func (b S3) Get(ctx context.Context, _ Owner, name string, offset, length int) ([]byte, error) {
	client, err := b.Client()
	if err != nil {
		return nil, err
	}
	input := &s3.GetObjectInput{Bucket: &b.Bucket, Key: &name}
	if length >= 0 {
		input.Range = new(fmt.Sprintf("bytes=%d-%d", offset, offset+length-1))
	}
	object, err := client.GetObject(ctx, input)
	if _, missing := errors.AsType[*types.NoSuchKey](err); missing {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, err
	}
	defer object.Body.Close()
	return memory.ReadAll(ctx, object.Body, aws.ToInt64(object.ContentLength), math.MaxInt32)
}

// Delete implements Blobs.
func (b S3) Delete(ctx context.Context, _ Owner, name string) error {
	client, err := b.Client()
	if err != nil {
		return err
	}
	_, err = client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.Bucket, Key: &name})
	return err
}

// Link implements Blobs with a presigned URL.
func (b S3) Link(ctx context.Context, _ Owner, name string, lifetime time.Duration) (string, error) {
	client, err := b.Client()
	if err != nil {
		return "", err
	}
	// As an attachment, a stored page cannot run its scripts in the browser that opens the link.
	input := &s3.GetObjectInput{Bucket: &b.Bucket, Key: &name, ResponseContentDisposition: new("attachment")}
	request, err := s3.NewPresignClient(client).PresignGetObject(ctx, input, s3.WithPresignExpires(lifetime))
	if err != nil {
		return "", err
	}
	return request.URL, nil
}
