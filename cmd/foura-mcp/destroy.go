package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/spf13/cobra"
)

func newDestroy() *cobra.Command {
	var t target
	command := &cobra.Command{
		Use:   "destroy",
		Short: "Delete a stage's stack, stored pages, logs, key, tokens and usage",
		Long:  "Delete a stage's stack, stored pages, logs, key, tokens and usage. To confirm, type the stack's name or pipe it in.",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("%q means nothing here: give the stage with --stage, or to make as STAGE=", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := openStack(cmd, &t)
			if err != nil {
				return err
			}
			return destroy(s)
		},
	}
	t.addFlags(command)
	return command
}

// destroy can be run again after any step has failed.
func destroy(s *stack) error {
	ctx, out := s.cmd.Context(), s.cmd.OutOrStdout()
	outputs, err := s.outputs()
	if err != nil {
		return err
	}
	s.cmd.PrintErrf("This deletes the stack %s in %s for good, with its URL, logs and stored pages, "+
		"its table %s of tokens, limits and usage, and the key and settings under %s.\n",
		s.name, s.store.Region(), stackTable(s.store.Prefix), s.store.Prefix)
	if answer, err := askLine(s.cmd, "Type "+s.name+" to go on"); err != nil || answer != s.name {
		return errors.Join(err, errors.New("nothing was deleted"))
	}

	// CloudFormation deletes only an empty bucket, and knows nothing of the secrets.
	if bucket := outputs["PayloadsBucket"]; bucket != "" {
		client, err := s.aws.S3()
		if err == nil {
			err = emptyBucket(ctx, client, bucket)
		}
		if err != nil {
			return fmt.Errorf("cannot empty the bucket %s: %w", bucket, err)
		}
	}
	if err := s.run(append([]string{"delete", "--no-prompts", "--s3-prefix", s.name}, s.where...)...); err != nil {
		return fmt.Errorf("%w\nThe secrets are still there. If a late call wrote to the bucket, running this again is enough", err)
	}
	deleted, err := s.store.DeleteAll(ctx)
	for _, name := range deleted {
		fmt.Fprintln(out, "Deleted", name)
	}
	return err
}

func emptyBucket(ctx context.Context, client *s3.Client, bucket string) error {
	for {
		// One page is the most that one request deletes.
		page, err := client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: &bucket})
		if _, gone := errors.AsType[*types.NoSuchBucket](err); gone {
			return nil
		} else if err != nil || len(page.Contents) == 0 {
			return err
		}
		batch := &types.Delete{Quiet: new(true)}
		for _, object := range page.Contents {
			batch.Objects = append(batch.Objects, types.ObjectIdentifier{Key: object.Key})
		}
		result, err := client.DeleteObjects(ctx, &s3.DeleteObjectsInput{Bucket: &bucket, Delete: batch})
		if err != nil {
			return err
		}
		if len(result.Errors) > 0 {
			return errors.New(aws.ToString(result.Errors[0].Message))
		}
	}
}
