# The browser has a stack of its own, because the SAM CLI needs Docker for any template that has an image in it,
# whatever its conditions say. `make deploy Browser=true` deploys it before the main stack, which has its log group.
AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: The browser of foura-mcp, which only that stage's main function invokes

Parameters:
  Stage:
    Type: String
    AllowedPattern: "[a-z][a-z0-9-]{0,19}"
  PackagesAsOf:
    Type: String
    Default: ""
    Description: The day of the build. A new value has Docker install Chromium afresh.

Resources:
  BrowserFunction:
    Type: AWS::Serverless::Function
    Metadata:
      Dockerfile: Dockerfile
      DockerContext: ../..
      DockerBuildTarget: browser
      DockerBuildArgs:
        PACKAGES_AS_OF: !Ref PackagesAsOf
    Properties:
      FunctionName: !Sub foura-browser-${Stage}
      PackageType: Image
      Architectures: [x86_64]
      MemorySize: 2048 # A whole core, and room for the heaviest page beside a caller's idle sessions.
      Timeout: 200 # Each request has its own deadline, within the main function's.
      Role: !GetAtt BrowserRole.Arn
      LoggingConfig:
        LogGroup: !Sub /aws/lambda/foura-browser-${Stage}

  # Chromium has no sandbox on Lambda, so a page that breaks out of it gets this role.
  BrowserRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: own-log
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !Sub arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/aws/lambda/foura-browser-${Stage}:*

Outputs:
  Function:
    Value: !Ref BrowserFunction
