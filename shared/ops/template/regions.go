package template

import "slices"

// regionsWithoutFunctionURLs are those named in https://docs.aws.amazon.com/lambda/latest/dg/lambda-urls.html.
var regionsWithoutFunctionURLs = []string{
	"ap-east-2", "ap-south-2", "ap-southeast-4", "ap-southeast-5", "ap-southeast-6", "ap-southeast-7",
	"ca-west-1", "eu-central-2", "eu-south-2", "il-central-1", "me-central-1",
}

// HasFunctionURLs reports whether the template's endpoint can be created in a region.
func HasFunctionURLs(region string) bool { return !slices.Contains(regionsWithoutFunctionURLs, region) }
